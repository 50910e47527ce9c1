// Package deploy holds the release script, the container definition and example
// jobs, and the tests that install rtm by each route as a user would.
package deploy
