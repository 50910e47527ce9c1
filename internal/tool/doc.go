// Package tool groups the commands of rtm other than migration and modelling, one package for
// each: demo, doctor, inspect, init (initconfig), submit and jobs (launch), bench and tune
// (bench), the picture of a plan (preview), and report.
//
// A package belongs here if only cmd/rtm calls it. It may import any other group.
package tool
