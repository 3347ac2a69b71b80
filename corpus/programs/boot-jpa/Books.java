package app;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Books extends JpaRepository<Main.Book, Long> {
    List<Main.Book> findByTitle(String title);
}
