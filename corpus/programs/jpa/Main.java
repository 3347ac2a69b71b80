package app;

import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Persistence;

public class Main {
    @Entity(name = "Book")
    public static class Book {
        @Id @GeneratedValue Long id;
    }

    public static void main(String[] args) {
        EntityManagerFactory factory = Persistence.createEntityManagerFactory("books");
        EntityManager books = factory.createEntityManager();
        books.getTransaction().begin();
        books.persist(new Book());
        books.getTransaction().commit();
        System.out.println(books.createQuery("select b from Book b", Book.class).getResultList().size());
        factory.close();
    }
}
