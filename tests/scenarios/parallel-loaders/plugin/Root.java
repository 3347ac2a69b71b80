class Root {}

class Left extends Root {}

class Right extends Root {}
