package draft

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/odata"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// deepestNavigation is the depth of a partner's dunning data. Entities that refer to each other have no end of paths.
const deepestNavigation = 3

func (o *outline) readService(ctx context.Context, systems Systems) error {
	service, err := systems.Service(o.TargetSystem, o.Service)
	if err != nil {
		return err
	}
	if o.TargetTable == "" {
		if o.TargetTable, err = o.mainSet(ctx, service); err != nil {
			return err
		}
	}
	main, err := service.Description(ctx, o.TargetTable)
	if err != nil {
		return err
	}
	o.TargetTable = main.Name

	type visit struct {
		group *group
		// sets holds the entity sets on the way here, so that a navigation back is not followed.
		sets []string
	}
	for queue := []visit{{&group{}, []string{main.Name}}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		navigations, err := at.group.readEntity(ctx, service, path.Join(main.Name, at.group.name))
		if err != nil {
			return err
		}
		o.groups = append(o.groups, at.group)
		for _, via := range navigations {
			if len(at.sets) <= deepestNavigation && !slices.Contains(at.sets, via.To) && plainName.MatchString(via.Name) {
				below := &group{name: path.Join(at.group.name, via.Name), many: via.Many, above: at.group}
				queue = append(queue, visit{below, append(slices.Clone(at.sets), via.To)})
			}
		}
	}
	if len(o.groups[0].inputs) == 0 {
		return fault.Permanentf("system %s, service %s: no property of %s can be created. Name another entity set with --target-table", o.TargetSystem, o.Service, main.Name)
	}
	return nil
}

func (g *group) readEntity(ctx context.Context, service odata.Target, place string) ([]odata.Navigation, error) {
	entity, err := service.Description(ctx, place)
	if err != nil {
		return nil, err
	}
	g.description = entity.Description
	for _, property := range entity.Properties {
		f := newField(property.Field, system.Meaning{Description: property.Description})
		if property.Key {
			g.key = append(g.key, f)
		}
		// The key of the row above comes with that row.
		isInherited := property.Key && g.above != nil && fieldNamed(g.above.key, f.Name) != nil
		isSimple := strings.HasPrefix(property.EdmType, "Edm.") && !strings.HasPrefix(string(f.Type), "Edm.")
		if property.Creatable && !isInherited && isSimple && isUsable(f.Field) {
			g.add(f, f.Name)
		}
	}
	return entity.Navigations, nil
}

// mainSet chooses the entity set that a service is for: of those that can be created, the one with the shortest key, and then the most navigations.
func (o *outline) mainSet(ctx context.Context, service odata.Target) (string, error) {
	names, err := service.Sets(ctx)
	if err != nil {
		return "", err
	}
	var sets []odata.Description
	for _, name := range names {
		if set, err := service.Description(ctx, name); err == nil && set.Creatable {
			sets = append(sets, set)
		}
	}
	keyLength := func(set odata.Description) int {
		return len(those(set.Properties, func(p odata.Property) bool { return p.Key }))
	}
	order := func(a, b odata.Description) int {
		return cmp.Or(keyLength(a)-keyLength(b), len(b.Navigations)-len(a.Navigations))
	}
	slices.SortFunc(sets, order)
	if len(sets) == 0 || (len(sets) > 1 && order(sets[0], sets[1]) == 0) {
		return "", fault.Permanentf("system %s, service %s: it is not clear which entity set takes the objects. Name one with --target-table. The service has: %.2000s",
			o.TargetSystem, o.Service, strings.Join(names, ", "))
	}
	return sets[0].Name, nil
}
