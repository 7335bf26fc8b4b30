"""What all routes share: the app, errors, paging, uploads and the request's session."""
