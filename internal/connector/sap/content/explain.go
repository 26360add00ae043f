package content

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
)

// inDictionary returns the name under which the dictionary has a table. It is empty for rows that are computed.
func (s *Source) inDictionary(ctx context.Context, table string) (string, error) {
	if tablename.IsPlain(table) {
		return table, nil
	}
	name, err := tablename.Parse(table)
	if err == nil && name.Kind == tablename.CDS {
		schema, err := s.describeCDS(ctx, name.Name)
		return schema.Table, err
	}
	return "", nil
}

// Explain implements system.Explainer.
func (s *Source) Explain(ctx context.Context, table string) (system.Meanings, error) {
	name, err := s.inDictionary(ctx, table)
	if err != nil || name == "" {
		return system.Meanings{}, err
	}
	return s.dictionary.Explain(ctx, name)
}

// Allowed implements system.Customizing.
func (s *Source) Allowed(ctx context.Context, table, field string) (*system.Allowed, error) {
	name, err := s.inDictionary(ctx, table)
	if err != nil || name == "" {
		return nil, err
	}
	return s.dictionary.Allowed(ctx, name, field)
}

// Choices implements system.Customizing.
func (s *Source) Choices(ctx context.Context, table, field string, most int) ([]system.Choice, error) {
	name, err := s.inDictionary(ctx, table)
	if err != nil || name == "" {
		return nil, err
	}
	return s.dictionary.Choices(ctx, name, field, most)
}

// DescribeValues implements system.Customizing.
func (s *Source) DescribeValues(ctx context.Context, table, field string, values []string) (map[string]string, error) {
	name, err := s.inDictionary(ctx, table)
	if err != nil || name == "" {
		return nil, err
	}
	return s.dictionary.DescribeValues(ctx, name, field, values)
}

// TextField implements system.Customizing.
func (s *Source) TextField(ctx context.Context, table, field string) (string, error) {
	name, err := s.inDictionary(ctx, table)
	if err != nil || name == "" {
		return "", err
	}
	return s.dictionary.TextField(ctx, name, field)
}
