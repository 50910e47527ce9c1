package bounded

// MaxThreads is the most threads that one rank may be asked to use, whether by compute.threads or by
// a flag.
const MaxThreads = 1024
