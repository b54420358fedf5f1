"""Other programs' formats as records: feeds, pages, mail, posts and archives of the web."""
