"""Where the table lies among titles, notes and totals."""
