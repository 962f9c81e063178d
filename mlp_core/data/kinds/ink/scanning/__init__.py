"""Read pictures of writing: photos, scans and screenshots. `finding.py` lists the steps."""
