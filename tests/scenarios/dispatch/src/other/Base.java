package other;

public class Base {
    String local() { return "Base"; }

    protected String inherited() { return "Base"; }

    public String report() { return "package-private: " + local() + ", protected: " + inherited(); }
}
