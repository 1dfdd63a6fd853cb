"""Excel and OpenDocument workbooks.

python-calamine reads only the XLS files that xlrd refuses. It gives no number formats or indents,
and drops superscripts, so that 804² becomes 8042: 45 of 154 official workbooks had such marks.
"""
