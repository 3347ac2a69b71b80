class Egg extends Hen {}

class Hen {}
