"""One module for each command, named after it, with a ``command`` function.

Import heavy libraries inside the function: ``warehouse --help`` loads every module here.
"""
