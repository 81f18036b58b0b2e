"""The rule by which a training sequence leaks an RNA, and the search for sequences that meet it."""
