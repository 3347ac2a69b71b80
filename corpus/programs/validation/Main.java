package app;

import jakarta.validation.Validation;
import jakarta.validation.constraints.NotNull;

public class Main {
    public static class Book {
        @NotNull String title;
    }

    public static void main(String[] args) {
        System.out.println(Validation.buildDefaultValidatorFactory().getValidator().validate(new Book()));
    }
}
