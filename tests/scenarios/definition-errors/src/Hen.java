class Hen extends Egg {}

class Egg {}
