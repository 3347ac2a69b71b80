// From JDK 25, main may be an instance method without parameters, in a class that has no declaration.
String greeting = "from an instance";

void main() {
    IO.println(greeting + " of " + getClass().getName());
}
