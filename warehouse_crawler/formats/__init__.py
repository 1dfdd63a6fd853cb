"""Turn bytes into grids, or into cubes and records where the format declares its own structure.

`registry` lists the formats, each of which is one module or package. `content` lists what they may
give: `grid`, `cube`, `records` and `listing`. `filetypes` tells what a document is, and `support`
holds what several formats share.
"""
