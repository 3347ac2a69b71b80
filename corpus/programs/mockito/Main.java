package app;

import java.util.function.IntSupplier;
import org.mockito.Mockito;

public class Main {
    public static void main(String[] args) {
        IntSupplier answer = Mockito.mock(IntSupplier.class);
        Mockito.when(answer.getAsInt()).thenReturn(42);
        System.out.println(answer.getAsInt());
    }
}
