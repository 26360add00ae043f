package sim

// HasFunction reports whether the system has a function, so that a test cannot count the calls of a misspelt one.
func (s *Server) HasFunction(name string) bool {
	return s.system.Lookup(name) != nil || s.catalog.Knows(name) || name == tokenFunction
}

// Fields returns the names of a table's fields, or an error if there is no such table.
func (s *Server) Fields(table string) ([]string, error) {
	if err := s.checkTable(table); err != nil {
		return nil, err
	}
	var names []string
	for _, field := range s.system.Dictionary.Type(table).Fields {
		names = append(names, field.Name)
	}
	return names, nil
}
