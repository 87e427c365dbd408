// One import gives a test the stubs and everything that they are used with.
@_exported import Stillwater
