// Package migrate has a folder for each step of a migration, and for what the steps share.
//
//	inspect, mapping, lookup   steps 1 to 3: map fields, suggest transforms, validate
//	dryrun, plan               step 4: check every object, and freeze what is to be approved
//	valuecheck, forecast       for step 4: the values that the target lacks, and what a wave's earlier plans will load
//	load, settle               step 5: send the plan, and find out what became of each commit
//	reconcile, readback        step 6: read the target back, and compare
//	control                    the controls, in steps 4 and 6
//	resolve                    accept, release and adopt: the ways from a finding to a match
//	undo                       takes a load back, through the same six steps
//	rejects                    the files in which people correct rejected objects
//	profiler, survey, alike    before a run: what a source has, the values for value maps, and likely duplicates
//	ahead                      parallel work, in order
//	sabotage                   switches a safeguard off, in the build that shows that the tests can fail
//
// The steps see a system only through package system. They go by a target's traits and quote its advice.
package migrate
