/// For a wait in real time that is meant to succeed. Its work may be behind the whole suite's.
package let generous = Duration.seconds(600)
