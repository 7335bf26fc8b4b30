"""Every figure, as a Plotly figure: notebooks, the report and the web application share them."""
