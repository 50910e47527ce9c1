// Package launch starts a migration on a target, and follows it there.
//
// A job is a bash script in a folder beside the image. What becomes of it is read from that folder
// and from Slurm, so nothing of rtm's has to keep running on the machine that submitted it.
package launch

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/tool/launch/shell"
)

// The files in a job's folder.
const (
	scriptFile = "job.sh"
	logFile    = "log"
	statusFile = "status"   // the exit status of the last run that ended
	pidFile    = "pid"      // without Slurm: the script's process and host
	savesFile  = "saves"    // with Slurm: the work folder's saves as each run began, a line each
	cancelFile = "cancel"   // present once the user has cancelled
	configFile = "run.toml" // over ssh: a copy of the configuration
	shotsDir   = "shots"    // over ssh: a link to each of data.files
)

// A Job is the record of one submission. Its paths are those of the submitting machine.
type Job struct {
	Version int `json:"version"`
	shell.Host
	Name      string    `json:"name"`
	Target    string    `json:"target"`
	Kind      string    `json:"kind"`
	ID        string    `json:"id"`             // Slurm's, or the script's process
	Root      string    `json:"root,omitempty"` // over ssh: the folder there that stands for / here
	Folder    string    `json:"folder"`
	Outputs   []string  `json:"outputs"`           // the image first
	Backups   *int      `json:"backups,omitempty"` // output.backups, unless it is "all"
	Nodes     int       `json:"nodes"`
	Ranks     int       `json:"ranks"`
	Submitted time.Time `json:"submitted"`
	Last      State     `json:"last"` // as last seen
}

// identify returns the name and folder of the job that writes an image. The same image always gives the same job.
func identify(image string) (name, folder string) {
	stem := strings.TrimSuffix(filepath.Clean(image), filepath.Ext(image))
	plain := strings.Trim(regexp.MustCompile(`\W+`).ReplaceAllString(filepath.Base(stem), "-"), "-")
	sum := sha256.Sum256([]byte(access.Resolve(stem)))
	return strings.TrimPrefix(fmt.Sprintf("%.24s-%x", plain, sum[:4]), "-"), stem + ".job"
}

// there returns what the target calls a path.
func (j *Job) there(path string) string {
	if j.Root == "" {
		return path
	}
	return filepath.Join(j.Root, path)
}

// file returns the path, on the target, of a file in the job's folder.
func (j *Job) file(name string) string { return j.there(filepath.Join(j.Folder, name)) }

// LogPath returns where the log is, with its host if that is another.
func (j *Job) LogPath() string { return strings.TrimPrefix(j.SSH+":"+j.file(logFile), ":") }

// queueName is what Slurm and ps call the job.
func (j *Job) queueName() string { return "rtm-" + j.Name }
