"""What was asked: fields, and files of them."""
