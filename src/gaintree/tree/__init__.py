"""The model: schema, flat node arrays, typed views, routing and the file format."""
