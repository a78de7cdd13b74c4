"""What a site asks of cohits, one task a file. Each joins the stages; the Python API, CLI and service call these."""
