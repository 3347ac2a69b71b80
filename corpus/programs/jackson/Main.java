package app;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.time.LocalDate;

public class Main {
    public static class Book {
        public String title;
        public LocalDate published;
    }

    public static void main(String[] args) throws Exception {
        ObjectMapper yaml = new YAMLMapper().findAndRegisterModules();
        Book book = yaml.readValue("{title: Emma, published: 1815-12-23}", Book.class);
        System.out.println(new ObjectMapper().findAndRegisterModules().writeValueAsString(book));
    }
}
