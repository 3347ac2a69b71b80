interface Copyable {}

abstract class Stranger {}

class Button {}
