"""Test the written pages only, and not what a build leaves here."""

collect_ignore_glob = ["*.py", "_*", "auto_examples", "generated"]
