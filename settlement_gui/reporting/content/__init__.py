"""What each kind of report says, as a document for any writer."""
