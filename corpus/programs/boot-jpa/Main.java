package app;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class Main {
    @Entity
    public static class Book {
        @Id @GeneratedValue Long id;
        String title = "Emma";
    }

    @Bean
    CommandLineRunner store(Books books) {
        return args -> System.out.println(books.save(new Book()).id + " " + books.findByTitle("Emma").size());
    }

    public static void main(String[] args) {
        SpringApplication.run(Main.class, args).close();
    }
}
