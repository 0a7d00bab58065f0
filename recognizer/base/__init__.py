"""What every layer shares: errors, reasons, limits, options, stored results and files."""
