import Stillwater
