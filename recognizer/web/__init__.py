"""What was found, to look at: the local page and the HTML report. Only `server` needs the extra."""
