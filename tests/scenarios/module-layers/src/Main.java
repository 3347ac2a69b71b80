// A layer gives packages to a loader's modules, unless they are the JDK's, or that loader has used them already.

import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.Optional;
import java.util.Set;

public class Main {
    static void define(String name, String packageName) {
        ModuleReference module = new ModuleReference(ModuleDescriptor.newModule(name).exports(packageName).build(), null) {
            @Override
            public ModuleReader open() {
                throw new UnsupportedOperationException();
            }
        };
        ModuleFinder finder = new ModuleFinder() {
            @Override
            public Optional<ModuleReference> find(String wanted) {
                return wanted.equals(name) ? Optional.of(module) : Optional.empty();
            }

            @Override
            public Set<ModuleReference> findAll() {
                return Set.of(module);
            }
        };
        var configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of(name));
        try {
            System.out.println(ModuleLayer.boot().defineModules(configuration, any -> Main.class.getClassLoader()));
        } catch (LayerInstantiationException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        new used.Early();
        define("first", "fresh");
        define("first", "other");
        define("second", "fresh");
        define("third", "used");
        define("fourth", "java.mine");
        define("java.base", "base");
    }
}
