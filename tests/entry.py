"""The app, for AppTest. Beside a folder named pages, AppTest would run each page bare, without the app's frame."""

import app

app.main()
