class Animal {}
