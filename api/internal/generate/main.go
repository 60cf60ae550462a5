// Command generate writes the API's description to the file that it is given.
package main

import (
	"log"
	"os"

	"github.com/gamut-sim/gamut/api"
)

func main() {
	text, err := api.OpenAPI()
	if err == nil {
		err = os.WriteFile(os.Args[1], text, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
