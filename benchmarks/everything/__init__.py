"""Time every feature through the library, the command line, REST and the browser.

No default was tuned on the tables, which are drawn afresh, except for Adult. Each interface is a
module whose ``run`` works through the features that it offers, once each and in a user's order.
"""
