class Parent {
    private String greet() {
        return "private";
    }
}

interface Greeter {
    default String greet() {
        return "default";
    }
}

class Child extends Parent implements Greeter {}

interface Copyable {
    Object clone();
}

interface Task {
    void finish();
}

abstract class Partial implements Task {}

abstract class Stranger extends Partial {}

class Widget {}

class Button extends Widget {}
