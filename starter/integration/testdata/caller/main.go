// Command caller stands for another team's program: caller FILE TEMPORAL_ADDRESS starts a migration.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"go.temporal.io/sdk/client"

	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

func main() {
	def, err := spec.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	temporal, err := client.Dial(client.Options{HostPort: os.Args[2]})
	if err != nil {
		log.Fatal(err)
	}
	run, err := starter.New(temporal).Start(context.Background(), def)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("started", run.ID)
}
