// One import gives a test every name that it needs.
@_exported import StillwaterCore
@_exported import StillwaterDispatch
