// Package restart keeps the saved state from which an interrupted run resumes.
//
// A migration saves its partial stack in a work folder. [Claim] takes that folder for one job, and
// finds the newest save that is intact and has the same settings. [Work.Commit] adds shots to it,
// and [Work.Finish] turns it into the finished stack.
//
// A modelling run writes each shot straight to its final place in a file of shot records, and marks
// it as done. [ClaimRecords], [SaveRecords] and [Records.Finish] are the matching steps.
package restart
