"""An interpreted table, turned into readings in the stored units and signs, with proofs and findings.

`readings` works out the `totals` or the values `as_read`, judges the `dates`, `restarts` and `statuses`, and runs the
`checks` and `proofs`.
"""
