"""From a file or a frame, however it was saved, to its prices as they are quoted.

Begin with `reader.py`, which takes these steps:

1. `files`, `encoding` and `workbooks` turn bytes into text.
2. `layout` finds the header, and `body` reads the rows into a `table.Table`, with the numbers parsed that are
   `plain`. `frames` does all that for a frame.
3. `columns` decides which column holds what, by the words in `names`.
4. `numbers` reads the values. `dates`, `stamps`, `date_order` and `timezones` find each row's trading day.
   Cells that are written alike are judged once, by their `shapes`.
5. `rows` gives each symbol one row a day, and `doubts` refuses a reading that the numbers do not bear out.

`signals` takes the same steps for a table of votes.
"""
