"""From a file's bytes to typed columns: ``formats`` gives cells, ``layout`` finds the table in
them, and ``columns`` decides what each column means.
"""
