"""`feedscope analyze`: many files through the pipeline, with their reports and renders."""
