package lib;

public interface Shape {
    int area();
}
