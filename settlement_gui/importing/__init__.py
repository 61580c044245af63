"""From a file to the edit that importing it would make, in stages. Each imports only those before it.

    words/      a cell's text -> facts
    files/      bytes -> Sheet
    layout/     Sheet -> Table and Observations
    native/     the product's own export and site workbook, read exactly
    meaning/    a table and the user's choices -> Interpretation
    convert/    Interpretation -> readings, proofs and findings
    reconcile/  readings and the project -> Proposal

`report` takes one file as far as the file alone allows, and `reconcile.review` does the rest.
"""
