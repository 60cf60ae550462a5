// Package external lets the user's own program answer a job's runs.
//
// A [Protocol] writes runs and reads answers, as JSON or as a table, for
// processes and for the service alike. A [Program] makes one call at a time: a
// [Command], a [UMBridge] server or the [Caller] that started this process. A
// [Pool] keeps several busy with the runs of a [Queue], which is a [Local] journal
// or a job in the service.
//
// Runs side by side must not mix their files: [Folders] gives each a folder, and
// [Turns] finds out those that share one.
//
// Every run of a batch is entitled to one call. A further one, to retry a crash
// or to replace a call that was lost, is made only while [Spare] calls are left.
// So the budget holds, and one run's trouble never costs another its turn.
package external
