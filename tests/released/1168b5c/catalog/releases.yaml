releases:
  - name: "3.3.1+acme"
    file_version: 4
