class Robot extends Animal {}
