// Command client migrates a run.toml into a named image, from outside rtm's module.
package main

import (
	"context"
	"log"
	"os"

	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

func main() {
	c, err := config.Load(os.Args[1], os.Args[2:])
	if err != nil {
		log.Fatal(err)
	}
	if _, err := rtm.Migrate(context.Background(), c, rtm.Options{}); err != nil {
		log.Fatal(err)
	}
}
